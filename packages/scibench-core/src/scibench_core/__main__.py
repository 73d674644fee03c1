from scibench_core.cli.main import main

main()
