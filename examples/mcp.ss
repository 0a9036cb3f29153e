# Call the tools of an MCP server. The first run downloads it.
# `strusky tools examples/mcp.ss` lists them.
import time from uvx://mcp-server-time@2026.10.19

for each $zone in ["Asia/Tokyo", "Asia/Kolkata"]:
    $noon = %time.convert_time "UTC" "12:00" $zone
    %print "$zone is $noon.time_difference from UTC"
end
