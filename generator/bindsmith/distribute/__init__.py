"""Modules that leave the machine or the build tree: wheels, the hatchling hook and CMake projects."""
