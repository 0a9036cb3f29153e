# Tidy a file of addresses, in plain English. Run it from the folder above this one.
read the lines of examples/data/addresses.txt into entries
make an empty list called addresses
for each entry in entries
    trim the entry
    change the entry to lower case
    if the entry is not empty, add it to addresses
end
remove the duplicates from addresses
sort them
write the addresses to out/addresses.txt
show how many addresses there are
