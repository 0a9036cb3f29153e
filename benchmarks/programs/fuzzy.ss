$found = %match (%read_table ours.csv) (%read_table theirs.csv) "name" fuzzy=true
%print ((%length (each $row in $found.matched where $row.id == $row["id 2"])) > 9000)
