if __name__ == "scipy":
    raise ImportError("tests/ is on sys.path and hides the real scipy: run from the project's root")
