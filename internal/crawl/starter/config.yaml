# Rollcall's settings. config.example.yaml, which comes with Rollcall, shows every key.

# Where addresses come from: files and URLs.
seeds:
  - seeds.txt
<<- if .GitHub>>

# An owner signs up by opening an issue with the server's address in its title. Give it this label to approve it.
issues:
  label: listed
<<- end>>

# A server that you take out of seeds.txt leaves the list at once, and one that another source drops after two days.
# Remove this line to keep every server that has answered before.
only_seeds: true

# For servers on this machine or your own network.
# allow_private: true

# The servers' countries come from DB-IP's free database (CC BY 4.0; the page credits it), downloaded once a month.
# Remove this line to do without.
geo: https://download.db-ip.com/free/dbip-country-lite-{year}-{month}.mmdb.gz

# Where publish puts the list: a directory, s3://BUCKET/PREFIX or pages:origin.
targets:
<<- if .GitHub>>
  - url: pages:origin
    # The address that your players have. With it, a run turns red if that stops working, as after a rename.
    # public_url: https://OWNER.github.io/REPOSITORY/
<<- else>>
  - public
<<- end>>

site:
  title: Counter-Strike 1.6 servers
  # How server owners reach you.
  # contact: you@example.org
