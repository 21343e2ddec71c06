"""What happens to a lesson once it is a memory: merging, superseding, scope, ageing and the user's actions."""
