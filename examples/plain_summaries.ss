# Sum up each file in a folder, in plain English. Run it from the folder above this one.
list the files in the folder examples/data/essays as paths
make an empty list called summaries
for each path in paths
    read the path into essay
    infer a one-sentence summary of the essay and call it gist
    add the gist to the summaries
end
save the summaries to out/summaries.txt
show how many summaries there are
