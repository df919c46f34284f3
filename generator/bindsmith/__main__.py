from bindsmith.cli import main

main()
