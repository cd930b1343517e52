// Command web is a stand-in for the example's nginx, whose image the lab cannot fetch.
package main

import (
	"log"
	"net/http"
)

func main() {
	log.Fatal(http.ListenAndServe(":8080", http.FileServer(http.Dir("/usr/share/nginx/html"))))
}
