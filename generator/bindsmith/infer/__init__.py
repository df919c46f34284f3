"""Every conclusion about what a call does, with its evidence. Only here is anything read from the words of a name."""
