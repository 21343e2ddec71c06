// The view, the open memory and the filters live in the address, as #memories/7?q=bun, so that a reload keeps them.

const FILTERS = { q: "", project: "", trigger: "", status: "active", entity: "" };

export function readAddress() {
  const [path, query] = location.hash.slice(1).split("?");
  const [view, selected = ""] = path.split("/");
  const given = new URLSearchParams(query);
  return {
    view: ["review", "brief", "report"].includes(view) ? view : "memories",
    selected,
    filters: Object.fromEntries(Object.entries(FILTERS).map(([name, usual]) => [name, given.get(name) ?? usual])),
  };
}

export function address(view, selected, filters) {
  const query = new URLSearchParams(Object.entries(filters).filter(([name, value]) => value !== FILTERS[name])).toString();
  return `#${view}${selected ? `/${selected}` : ""}${query && `?${query}`}`;
}
