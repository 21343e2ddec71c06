"""Links a memory to the entities that it names."""

from miner.language.entities import entities
from miner.model import Entity
from miner.store import memories
from miner.store.connection import Store


def link(store: Store, memory_id: int, summary: str) -> None:
    named = entities(summary, memories.project_names(store))
    memories.set_entities(store, memory_id, [_relative(store, entity) for entity in named])


def _relative(store: Store, entity: Entity) -> Entity:
    """A file goes by its path inside its project, so that it is one entity in every worktree."""
    if entity.kind == "file" and entity.name.startswith("/") and (folder := memories.folder_above(store, entity.name)):
        return Entity("file", entity.name.removeprefix(folder + "/"))
    return entity
