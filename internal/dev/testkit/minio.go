package testkit

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// The keys of every S3 server that a test starts.
const (
	S3AccessKey = "testkey"
	S3SecretKey = "testsecret123"
)

// AWSEnv returns variables that give the AWS SDK the test keys, and keep it from the machine's own credentials.
func AWSEnv() map[string]string {
	return map[string]string{
		"AWS_ACCESS_KEY_ID":           S3AccessKey,
		"AWS_SECRET_ACCESS_KEY":       S3SecretKey,
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	}
}

// MinIO starts an empty MinIO server on loopback until the test ends, and returns its URL.
func MinIO(t testing.TB) string {
	t.Helper()
	program := Tool(t, "minio")
	// Another test can take the port between our finding it free and MinIO's listening on it.
	for range 3 {
		if url, ok := startMinIO(t, program); ok {
			return url
		}
	}
	t.Fatal("MinIO did not start")
	return ""
}

func startMinIO(t testing.TB, program string) (url string, ok bool) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()

	dir := t.TempDir()
	cmd := exec.Command(program, "server", "--quiet", "--address", address,
		"--certs-dir", filepath.Join(dir, "certs"), filepath.Join(dir, "data"))
	cmd.Env = []string{
		"HOME=" + dir, "MINIO_ROOT_USER=" + S3AccessKey, "MINIO_ROOT_PASSWORD=" + S3SecretKey,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
	}
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})

	url = "http://" + address
	client := http.Client{Timeout: 5 * time.Second}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if response, err := client.Get(url + "/minio/health/cluster"); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return url, true
			}
		}
		select {
		case <-exited:
			return "", false
		case <-time.After(50 * time.Millisecond):
		}
	}
	return "", false
}
