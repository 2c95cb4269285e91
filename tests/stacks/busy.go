// It ends only if Go's own SIGURG can take the one CPU from a loop that makes no call.
package main

import (
	"fmt"
	"runtime"
	"time"
)

func main() {
	runtime.GOMAXPROCS(1)
	go func() {
		for {
		}
	}()
	for i := 0; i < 10; i++ {
		time.Sleep(30 * time.Millisecond)
		runtime.GC()
	}
	fmt.Println("done")
}
