from kb.commands import main

main()
