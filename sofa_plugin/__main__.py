from sofa_plugin.cli import main

raise SystemExit(main())
