# modes: default
$ . $HERE/two_loads.sh
$ stat -c %A lake lake/log/latest.commit | cut -c8-
---
---

# Queries change no file, so they need no right to.
$ look() { find lake -printf '%p %s %T@\n' | sort; }; look > before; chmod -R a-w lake
$ drop() { if [ $(id -u) = 0 ]; then setpriv --bounding-set -dac_override "$@"; else "$@"; fi; }
$ drop ingot sql --format csv 'SELECT sum(total) AS total FROM gold.accounts'
total
105.50
$ drop ingot verify >/dev/null
$ drop ingot run -q pipeline.yaml
...cannot write lake/log/writer.lock: Permission denied
[1]
$ drop ingot run -q pipeline.yaml --lake lake/new
...cannot create lake/new/log: Permission denied
[1]
$ look | diff before -; chmod -R u+w lake
