<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0"><channel>
<title>Eelmouth News</title>
<item><title>The ferry runs again</title><link>ferry.html</link><pubDate>Mon, 02 Mar 2026 08:00:00 GMT</pubDate></item>
<item><title>Later hours at the library</title><link>library.html</link><pubDate>Tue, 03 Mar 2026 08:00:00 GMT</pubDate></item>
</channel></rss>
