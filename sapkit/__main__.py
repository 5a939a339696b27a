from sapkit.cli import main

raise SystemExit(main())
