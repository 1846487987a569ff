# Wrong calls exit with status 2 and say what was meant.
# modes: default
$ ingot --version
ingot ... (plugin ABI 1)
$ ingot --help | grep -cE '^  (run|sql|new plugin|--lake DIR) '
4
$ ingot run --help | head -1
Usage: ingot run PIPELINE [FLAG]...
$ ingot help new plugin | head -1
Usage: ingot new plugin NAME [FLAG]...
$ ingot tabels
unknown command "tabels". Hint: ...tables...
[2]
$ ingot new plugn x
unknown command "new plugn". Hint: ...new plugin...
[2]
$ ingot --lake x tables
expected a command, found --lake. Hint: flags come after the command...
[2]
$ ingot run p.yaml --froce
run has no flag --froce. Hint: ...--force...
[2]
$ ingot run
run needs more arguments. Hint: the usage is `ingot run PIPELINE`
[2]
$ ingot sql SELECT 1
unexpected argument "1". Hint: ...quote an argument that has spaces
[2]
$ ingot tables --lake
missing argument for --lake
[2]
$ ingot tables --threads 0
--threads must be a whole number from 1 to 1024, not "0"
[2]
$ INGOT_MEMORY=lots ingot tables
--memory must be a size such as 512M or 2G, not "lots". Hint: it is set by INGOT_MEMORY
[2]
$ ingot tables --format xml
--format must be table, csv, json or msgpack, not "xml"
[2]
$ ingot run p.yaml --at 1
run works on the lake as it is now, and takes no --at
[2]

# A lake that is not there is not an empty one.
$ ingot tables --memory 1.5GiB
there is no lake at "lake". Hint: name one with --lake or INGOT_LAKE, or make it with `ingot run`
[1]
$ INGOT_LAKE=a ingot tables --lake b --lake c
there is no lake at "c"...
[1]
$ ingot sql 'SELECT * FROM gold.daily' 2>&1 | grep -c 'there is no lake at "lake"'
1
[2]
$ ls

# The manual and the completions come from the same descriptors.
$ ingot reference man | grep -c '^\.SS \\&ingot run PIPELINE$'
1
$ . "$SOURCE/share/completions/ingot"
$ complete_words() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ingot; echo "${COMPREPLY[@]}"; }
$ complete_words ingot his; complete_words ingot run p --fo; complete_words ingot new plugin x --k
history
--force --format
--kind
$ complete_words ingot plugins over
overwrite
