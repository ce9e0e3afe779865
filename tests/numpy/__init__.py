if __name__ == "numpy":
    raise ImportError("tests/ is on sys.path and hides the real numpy: run from the project's root")
