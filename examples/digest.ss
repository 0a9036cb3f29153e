# A digest of a feed and a page's links that leaves out what it has already reported.
# To try it, serve the made-up site: python3 -m http.server 8000 --bind 127.0.0.1 -d examples/data/site
# Then give --allow-local feed=http://127.0.0.1:8000/feed.xml page=http://127.0.0.1:8000/

# The address of an RSS or Atom feed
input $feed as text
# The address of a page that links to articles
input $page as text

$today = %today
$entries = %feed $feed
$links = %links $page
$new = 0
for each $item in $entries + $links:
    if $item.url and not (%recall $item.url):
        download $item.url into $article
        $summary = infer "Summarise this article in one sentence: $article"
        %append_to_file "out/digest-${today}.md" "- $summary <$item.url>"
        %remember $summary key=$item.url tags=["digest"]
        add 1 to $new
    end
end
show "New articles: $new"
