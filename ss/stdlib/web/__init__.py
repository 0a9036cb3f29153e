"""The tools that read the web, and post to it.

declarations  %fetch, %post, %websearch, %links and %feed
client        `Web`, which carries out those five
download      guarded HTTP requests, and a GET with its redirects; `failures` words what goes wrong
posting       one POST, and what its errors say about the data; `throttling` reads the wait that a 429 asks for
sites         the config's headers for an origin, and hiding their secrets in what comes back
addresses     parses and redacts URLs, and refuses local ones (the SSRF guard)
pages         turns a download into a value, with ss/formats/html/ for a page's main text
links         extracts a page's links and a feed's entries
search        searches through SearXNG, or through ddgs if none is configured

Invariants:
- Without --allow-local, a download and each of its redirects must go to a public address. The user's own proxy and
  SearXNG server are exempt.
- A loopback address never goes through a proxy.
- A download is limited in time, size and redirects.
- An address in an error has no login and no query, since those may hold keys.
- A site's headers are chosen anew for each request, redirects included. Their secrets are in no result or error.
- Posted data goes to one origin, and is sent again only where a 307 or 308 asks for it, or after a 429.
- A site's secrets cross a network unencrypted only if its config says so.
"""
