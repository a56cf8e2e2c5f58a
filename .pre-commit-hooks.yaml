- id: vault-check
  name: vault-check
  description: Find secrets, broken links and other faults in the staged files of an Obsidian vault.
  entry: vault-check --staged
  language: python
  pass_filenames: false
  always_run: true
