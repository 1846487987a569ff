# A folder of text files that Spark or Hive has overwritten under new names.
# modes: default
$ . $HERE/../outside/helpers.sh
$ load() { run "$@" <<<"t.x: {stages: [read_csv: 'in/**/*.csv', append]}" || true; csv 'SELECT v FROM t.x ORDER BY v' | sed 1d | paste -sd' '; }
$ put() { mkdir -p "in/$(dirname $1)"; printf 'v\n%s\n' $2 >in/$1.csv; }
$ put day=1/a 1; put day=1/b 2; put day=2/a 3; load; rm in/day=1/*; put day=1/c 4; load; load --replace day=1
1 2 3
...was loaded and is gone, and its partition has new files...
1 2 3
3 4

# Spark's files need no partition. Others may be taken away once they are loaded.
$ part=part-00000-1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4be; put s/${part}1-c000 5; put plain/part-1 6; load; rm in/plain/*; put plain/part-2 7; load
3 4 5 6
3 4 5 6 7
$ rm in/s/*; put s/${part}2-c000 8; load; load --replace s
...was loaded and is gone, and its partition has new files...
3 4 5 6 7
3 4 6 7 8

# A folder in the glob's fixed part is where files land, whatever its name.
$ fixed() { run <<<"t.y: {stages: [read_csv: 'in/$1/*.csv', append]}"; csv 'SELECT v FROM t.y ORDER BY v' | sed 1d | paste -sd' '; }
$ put env=prod/a 1; fixed env=prod; rm in/env=prod/a.csv; put env=prod/b 2; fixed env=prod
1
1 2
