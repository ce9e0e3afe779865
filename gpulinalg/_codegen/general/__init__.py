"""The general kernel, which runs a program with no compiling. general.cuh is its machine."""
