"""The entry point. Each spawned worker imports it again, so it stays empty until it is called."""

import gc


def main() -> None:
    # Imports make millions of objects that never die. Looking for cycles among them slows every command.
    gc.set_threshold(200_000)
    from pincite.cli.main import run

    try:
        run()
    finally:
        gc.freeze()  # nor need they be examined on the way out


if __name__ == "__main__":
    main()
