from helpers.running.cli import main

raise SystemExit(main())
