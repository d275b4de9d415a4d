from foodseg.cli import main

main()
