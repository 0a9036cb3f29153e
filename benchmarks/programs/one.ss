%print 1
