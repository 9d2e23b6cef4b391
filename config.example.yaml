# Every setting of crawl and publish. Copy this file to config.yaml and delete what you do not need.
#
# A flag wins over its key. Relative paths count from this file's directory. Durations look like 500ms, 90s, 2h or 14d.
# Lines that start with "# key:" show a default, or an example where they say so. Secrets never go here: see "steam"
# and "targets".
#
# As it stands, this file crawls the whole Internet's Counter-Strike servers.

# Where crawl writes and publish reads.
# out: out

## Sources: docs/sources.md

# Files, URLs, or - for standard input. Owners' pull requests count only if
# seeds.txt is named here. For example:
# seeds: [seeds.txt, "https://other-master.example.org/servers.txt"]

# UDP masters. These are named in other projects' configurations, and are UNVERIFIED: nobody has checked from here that
# they are alive or honest. One that is dead costs a warning.
masters:
  - ms.tsarvar.com:27010
  - ms.cs16.net:27010
  - master1.cs16.net:27010
  - ms.gs-monitor.com:27010
  - ms.varq.net:27010
  - master.csmetahook.com:27010
  - masterserver.csboost.eu:27010
  - ds-servers.com:27010
  - cs.hlmasterserver.net:27010
  - 95.173.174.197:27010
  - 95.173.174.198:27010
  - 185.252.233.104:27010

# What the masters are asked for.
# master_filter: '\appid\10\gamedir\cstrike'

# Owners sign up by opening a GitHub issue with their address in its title. Without a label, nobody approves them.
# In a workflow, the repository is its own unless you name one. For example:
# issues: {repository: example/list, label: listed}

# Steam's Web API. The key goes in the environment variable STEAM_API_KEY.
# steam: false

# One deadline for every source. 0 leaves each kind its own, which docs/limits.md gives.
# source_timeout: 0s

# Probe only what is named today. A server that is no longer named leaves, at once or after two days.
# only_seeds: false

# Also probe loopback, private and link-local addresses.
# allow_private: false

## Witnesses: docs/operating.md

# Other Rollcalls, on other networks, whose word you take for servers that are silent from here. For example:
# witnesses: ["https://witness.example.org/"]

# A witness whose last crawl is older than this counts for nothing.
# witness_max_age: 3h

## Probing: docs/crawl.md

# Datagrams a second, in all and to one IP address. 0 is no limit.
# rate: 2000
# host_rate: 100

# Servers being asked at one time.
# concurrency: 16000

# The wait for each attempt, and the attempts before a server counts as silent.
# timeout: 1s
# attempts: 3

# Ask for A2S_INFO alone. Without players, rules and the handshake, most fakes pass.
# info_only: false

# Skip no query to save datagrams. It is for a recording on which to try cvar blocks, cvar rules or looser thresholds.
# ask_all: false

# The receive buffer to ask for each socket, in bytes. The system may grant less.
# socket_buffer: 4194304

## Modes and countries: docs/modes.md

# Mode rules of your own, in the client's game_mode_rules.json format. They win where they match. For example:
# extra_rules: my_modes.json

# Such a file in place of the embedded one, which crawl rules prints. For example:
# rules: my_rules.json

# Let public cvars name a mode where the rules do not. It is on unless "rules" is set. For example:
# cvars: true

# Which cvars name which mode, in place of the embedded file. For example:
# cvar_rules: my_cvars.json

# A MaxMind DB file or URL. Without one, the client finds countries itself. Pass a URL that holds a key as --geo instead.
geo: https://download.db-ip.com/free/dbip-country-lite-{year}-{month}.mmdb.gz

# Where a downloaded database is kept, if not in the user's cache directory. For example:
# cache_dir: /var/cache/rollcall

## Who stays listed: docs/memory.md

# The longest that a silent server stays listed, and how long it is remembered, both from its first miss.
# grace: 48h
# forget_after: 14d

# While less than this share of the servers that answered still does, no silent server's time runs out.
# guard_ratio: 0.5

## Fakes: docs/fakes.md

# fakes:
#   enabled: true          # the flag is --[no-]judge
#   farm_ports: 64         # this many servers on one IP address are a farm
#   crowded_ports: 6       # this many are a crowded host
#   mirror_lag: 3m20s      # how old a copied roster can be and still be recognised

## The operator's word: docs/operating.md

# Each entry has one of address, name, description, cvar and list. Reasons are published. For example:
# block:
#   - {address: 203.0.113.5, reason: redirects players}
#   - {address: "203.0.113.6:27016", reason: the owner asked}
#   - {address: 198.51.100.0/24, reason: a farm, until: 2027-01-31}
#   - {name: "*boost.example*", reason: advertising}
#   - {description: "*boost.example*", reason: a farm}
#   - {cvar: boost_version, reason: a farm}
#   - {cvar: "sv_contact=*boost.example*", reason: a farm}
#   - {list: blocked.txt}
#   - {list: "https://example.org/blocklist.txt", reason: on a public block list}

# For example:
# servers:
#   - address: cs.example.org:27015
#     pin: true            # list it even when it does not answer from here
#     top: true            # put it first while it answers, in the order of this file
#     until: 2027-01-31    # the entry counts to the end of that day, in UTC
#     exempt: true         # never drop it as a fake, nor lower its rank
#     country: RO
#     game_mode: Zombie
#   - address: 203.0.113.9 # every port of a host; a network works too
#     exempt: true

# "players" puts the busiest servers first. "seeds" keeps the order of your own seeds, with the others behind them.
# order: players

## Filtered lists and the page: docs/crawl.md

# Each becomes lists/NAME.txt and lists/NAME.json. For example:
# lists:
#   zombie-east:
#     countries: [RU, UA, KZ]
#     modes: [Zombie]
#     min_players: 2       # people, not bots
#     password: false      # true takes only servers with a password
#     signs: false         # leave out the servers whose people are not believed
#     limit: 300

# For example:
# site:
#   title: Counter-Strike 1.6 servers
#   contact: you@example.org             # an e-mail address, a URL or any text
#   message: Our cup starts on Friday    # a line for players
#   sign_up: https://forms.example.org/cs  # a form for owners
#   repository: https://github.com/example/list  # where owners send a pull request; the workflow fills it in
#   public_url: https://cs.example.org/  # without it: a single target's, or else the page's own address
#   stale_after: 12h                     # the age from which the page warns; this is the default

## Publishing: docs/publishing.md

# Directories, s3://BUCKET[/PREFIX] and pages:REMOTE[#BRANCH]. Each gets the same files.
targets:
  - public

# A target can have settings. Only url is needed. For example:
# targets:
#   - url: s3://my-bucket/cs
#     public_url: https://cs.example.org/  # read the list back from here after publishing
#     verify_wait: 15m                     # how long that may take; by default the host's cache time
#     timeout: 10m                         # for all work on this target; this is the default
#     endpoint: https://s3.example.org     # for R2, MinIO or B2
#     region: auto
#     path_style: true                     # by default on when there is an endpoint
#     cache_control: public, max-age=60    # this is the default
#     conditional_writes: true             # false for a store without them, such as B2
#     profile: rollcall                    # of the AWS configuration files
#     access_key_env: R2_KEY_ID            # the names of variables, for targets with different keys
#     secret_key_env: R2_SECRET

# publish verify fails for a list older than this. 0 is no limit.
# max_age: 0s

# publish verify fails for a list with fewer servers than this.
# min_servers: 0
