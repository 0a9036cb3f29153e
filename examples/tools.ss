# Files, lists and sums, with no model.
%write out/walks.txt [3, 4.5]
%append_to_file out/walks.txt 4.5

$walks = %lines (%read out/walks.txt)
%length $walks -> $count
%sum $walks -> $distance
%add $distance 5 -> $planned
%print "$distance km in $count walks; $planned with tomorrow's"
