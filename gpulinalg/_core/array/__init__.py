"""An array's state, and the ways to make and write one."""
