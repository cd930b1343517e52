package storetest

import (
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	minPartSize = 5 << 20
	// pageSize is far below the stores' 1,000, so that listings have pages.
	pageSize = 3
)

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>The stand-in refuses.</Message></Error>", code)
}

func etag(b []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(b)) }

// refusal returns the code for a request that the store does not take as it is. The
// signature's scope is checked, and not its value.
func (s *StandIn) refusal(r *http.Request, body []byte) string {
	sum := md5.Sum(body)
	anyRegion := s.vendor.AnyRegion || r.URL.Query().Has("location")
	switch {
	case !anyRegion && !strings.Contains(r.Header.Get("Authorization"), "/"+s.vendor.Region+"/s3/aws4_request"):
		return "AuthorizationHeaderMalformed"
	case r.ContentLength < 0:
		return "MissingContentLength"
	case strings.HasPrefix(r.Header.Get("X-Amz-Content-Sha256"), "STREAMING"):
		return "NotImplemented"
	case r.Method == http.MethodPut && r.Header.Get("Content-Md5") != base64.StdEncoding.EncodeToString(sum[:]):
		// As a bucket with Object Lock does, it demands the digest.
		return "BadDigest"
	}
	return ""
}

func (s *StandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		refuse(w, http.StatusBadRequest, "IncompleteBody")
		return
	}
	if code := s.refusal(r, body); code != "" {
		refuse(w, http.StatusBadRequest, code)
		return
	}
	key, query := r.URL.Path[1:], r.URL.Query()
	if !strings.HasPrefix(r.Host, Bucket+".") {
		key = strings.TrimPrefix(key, Bucket+"/")
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case query.Has("location"):
		fmt.Fprintf(w, "<LocationConstraint>%s</LocationConstraint>", s.vendor.Region)
	case key == "":
		s.list(w, query.Get("prefix"), query.Get("delimiter"), query.Get("continuation-token"))
	case query.Has("uploads"):
		id := rand.Text()
		s.uploads[id] = map[int][]byte{}
		fmt.Fprintf(w, "<InitiateMultipartUploadResult><UploadId>%s</UploadId></InitiateMultipartUploadResult>", id)
	case query.Has("uploadId"):
		s.upload(w, r, key, body)
	default:
		s.object(w, r, key, body)
	}
}

func (s *StandIn) object(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	data, exists := s.objects[key]
	switch {
	case r.Method == http.MethodPut:
		s.objects[key] = body
		w.Header().Set("ETag", etag(body))
	case r.Method == http.MethodDelete && exists, r.Method == http.MethodDelete && !s.vendor.MissingIsAnError:
		delete(s.objects, key)
		w.WriteHeader(http.StatusNoContent)
	case !exists:
		refuse(w, http.StatusNotFound, "NoSuchKey")
	default:
		w.Header().Set("ETag", etag(data))
		http.ServeContent(w, r, "", time.Unix(1e9, 0), bytes.NewReader(data))
	}
}

func (s *StandIn) upload(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	id := r.URL.Query().Get("uploadId")
	parts, exists := s.uploads[id]
	switch {
	case !exists:
		refuse(w, http.StatusNotFound, "NoSuchUpload")
	case r.Method == http.MethodPut:
		number, _ := strconv.Atoi(r.URL.Query().Get("partNumber"))
		parts[number] = body
		w.Header().Set("ETag", etag(body))
	case r.Method == http.MethodDelete:
		delete(s.uploads, id)
		w.WriteHeader(http.StatusNoContent)
	default:
		whole, code := assemble(parts, body)
		if code != "" {
			refuse(w, http.StatusBadRequest, code)
			return
		}
		s.objects[key] = whole
		delete(s.uploads, id)
		fmt.Fprintf(w, "<CompleteMultipartUploadResult><Bucket>%s</Bucket></CompleteMultipartUploadResult>", Bucket)
	}
}

func assemble(parts map[int][]byte, request []byte) (whole []byte, refusal string) {
	var wanted struct {
		Part []struct {
			PartNumber int
			ETag       string
		}
	}
	if xml.Unmarshal(request, &wanted) != nil || len(wanted.Part) == 0 {
		return nil, "MalformedXML"
	}
	for i, p := range wanted.Part {
		data := parts[p.PartNumber]
		if strings.Trim(p.ETag, `"`) != strings.Trim(etag(data), `"`) {
			return nil, "InvalidPart"
		}
		if len(data) < minPartSize && i < len(wanted.Part)-1 {
			return nil, "EntityTooSmall"
		}
		whole = append(whole, data...)
	}
	return whole, ""
}

func (s *StandIn) list(w http.ResponseWriter, prefix, delimiter, after string) {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		rest, below := strings.CutPrefix(key, prefix)
		if dir, _, nested := strings.Cut(rest, "/"); nested && delimiter != "" {
			key = prefix + dir + "/"
		}
		if below && key > after {
			entries = append(entries, key)
		}
	}
	entries = slices.Compact(entries)
	fmt.Fprint(w, "<ListBucketResult>")
	if len(entries) > pageSize {
		entries = entries[:pageSize]
		fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", entries[pageSize-1])
	}
	for _, key := range entries {
		if data, isObject := s.objects[key]; isObject {
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size></Contents>", key, len(data))
		} else {
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", key)
		}
	}
	fmt.Fprint(w, "</ListBucketResult>")
}
