# Reads `gcov --stdout` and prints the line coverage of each file under ext/. A header is listed
# once for each file that includes it, so its lines are merged. Those not reached go to `missed`.
BEGIN { FS = ":" }

$3 == "Source" && $2 + 0 == 0 {
  file = $4
  while (sub(/[a-z]+\/\.\.\//, "", file)) continue
}

file ~ /^ext\// && $1 ~ /^ *([0-9]+\*?|#####)$/ {
  line = file ":" $2 + 0
  reached[line] += $1 !~ /#/
  source[line] = substr($0, length($1 $2) + 3)
}

function row(name, hit, all) {
  return sprintf("%-32s %5d of %5d  %5.1f%%", name, hit, all, 100 * hit / all)
}

END {
  list = "sort -t: -k1,1 -k2,2n -o " missed
  printf "" | list
  for (line in reached) {
    split(line, place)
    lines[place[1]]++
    hits[place[1]] += reached[line] > 0
    if (!reached[line]) print line ":" source[line] | list
  }
  close(list)
  for (file in lines) {
    print row(file, hits[file], lines[file]) | "sort"
    all_hits += hits[file]
    all_lines += lines[file]
  }
  close("sort")
  print row("total", all_hits, all_lines)
  print "The lines not reached are in " missed
}
