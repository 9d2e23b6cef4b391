# Rollcall's settings. config.example.yaml, which comes with Rollcall, shows every key.

# Where addresses come from: files and URLs.
seeds:
  - seeds.txt

# A server that you take out of the seeds leaves the list at once.
# Remove this line to keep every server that has answered before.
only_seeds: true

# For servers on this machine or your own network.
# allow_private: true

# Where publish puts the list: a directory, s3://BUCKET/PREFIX or pages:origin.
targets:
  - <TARGET>

site:
  title: Counter-Strike 1.6 servers
  # How server owners reach you.
  # contact: you@example.org
