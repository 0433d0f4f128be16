"""`python -m termsieve`."""

from termsieve.cli import main

raise SystemExit(main())
