$result = {"hits": []}
output $result
for each $x in $result: # error: $result.hits
end
