from krm.cli.main import main

main()
