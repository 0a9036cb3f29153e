let animals be "otter" and "heron"
for each animal in animals
    infer one surprising fact about the animal and call it fact
    add the fact to the end of facts.txt
end
