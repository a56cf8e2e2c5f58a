from amvault.cli import main

raise SystemExit(main())
