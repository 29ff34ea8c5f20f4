from ticketknn.cli import main

main()
