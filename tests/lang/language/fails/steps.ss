# with: --max-steps 100
try:
    while true: # error: 100 steps
    end
on error:
end
