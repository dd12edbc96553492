from kanban.cli.main import main

main()
