input $turns as number
for each $i in %range 1 $turns:
    %append_to_file out.csv {"n": $i, "note": "a row"}
end
%print (%length (%read_table out.csv))
