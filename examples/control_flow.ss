# Each file holds the days since a plant was watered.
%write out/plants/basil.txt 1
%write out/plants/fern.txt 9

for each $plant in %list_files ./out/plants:
    $days = %read $plant
    if $days > 7:
        %print "$plant needs water"
    else:
        %print "$plant is fine"
    end
end
