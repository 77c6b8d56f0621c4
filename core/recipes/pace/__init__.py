"""How long a run will take. A little of each part is timed, in a process of its own."""
