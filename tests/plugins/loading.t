# A plugin that cannot be loaded gives the cause.
# modes: default
$ mkdir one two; export INGOT_PLUGIN_PATH=one:two
$ build() { printf '#include <ingot/plugin.h>\n%s\n' "$2" | cc -shared -fPIC -I"$SOURCE/core/include" -o two/$1.so -xc -; }
$ ingot plugins absent 2>&1 | tr '\n' ' '
...absent...one...two...ingot...
[2]
$ ingot plugins fliter 2>&1 | grep -c filter
1
[2]
$ echo text >two/text.so; ingot plugins text
...two/text.so...too short...
[2]
$ build library 'int answer = 42;'; ingot plugins library
...two/library.so...ingot_plugin...
[2]
$ build unresolved 'IngotError *absent(IngotBind *, void *); INGOT_PLUGIN(.name = "unresolved", .bind = absent);'
$ ingot plugins unresolved
...two/unresolved.so...undefined symbol: absent...
[2]
$ build newer 'const IngotPlugin ingot_plugin = {sizeof(IngotPlugin), INGOT_ABI_VERSION + 1, "newer"};'
$ ingot plugins newer
...two/newer.so...ABI...2...
[2]
$ build renamed 'INGOT_PLUGIN(.name = "original");'; ingot plugins renamed
...two/renamed.so...original...
[2]

# Broken plugins hide no others.
$ ingot plugins --format csv 2>errors | grep -c ^filter,; tail -1 errors
1
5 of the plugins could not be loaded

# The working folder is not searched.
$ cc -shared -fPIC -I"$SOURCE/core/include" -o faulty.so "$HERE/faulty.c"
$ INGOT_PLUGIN_PATH=: ingot plugins faulty >/dev/null 2>&1
[2]
$ INGOT_PLUGIN_PATH=. ingot plugins faulty | head -1
## faulty
