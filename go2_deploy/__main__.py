import gc

# What is imported lives as long as the process. Searching it for garbage would be a fifth of the time to start and end.
gc.disable()
from go2_deploy.cli.main import main  # noqa: E402

gc.freeze()
gc.enable()

if __name__ == "__main__":
    main()
