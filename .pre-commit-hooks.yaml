- id: slurmtopo
  name: slurmtopo lint
  description: Lint each Slurm config directory that a commit touches, with an installed slurmtopo.
  entry: scripts/pre-commit-hook installed
  language: script
  # A commit may only delete files, and a config directory may hold symlinks.
  always_run: true
  types: []
  require_serial: true

- id: slurmtopo-build
  name: slurmtopo lint
  description: The same, with a slurmtopo that is built on first use.
  entry: scripts/pre-commit-hook built
  language: script
  always_run: true
  types: []
  require_serial: true
