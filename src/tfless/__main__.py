from tfless.cli import main

main()
