from pincite.cli.main import main

main()
