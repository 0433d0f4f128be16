"""Nam and Ho's paper: its tables, its readings and its claims."""
