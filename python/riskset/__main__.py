from riskset.cli import main

main()
