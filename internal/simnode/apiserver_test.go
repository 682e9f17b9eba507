package simnode

import (
	"net/http"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
)

func podsRequest(t *testing.T, node *Node, contentType string) *rest.Request {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, corev1.AddToScheme(scheme))
	client, err := rest.RESTClientFor(&rest.Config{Host: node.APIServerURL(), APIPath: "/api", ContentConfig: rest.ContentConfig{
		GroupVersion: &corev1.SchemeGroupVersion, ContentType: contentType,
		NegotiatedSerializer: serializer.NewCodecFactory(scheme).WithoutConversion(),
	}})
	must(t, err)
	return client.Get().Resource("pods").Param("fieldSelector", "spec.nodeName="+node.Name())
}

func nextEvent(t *testing.T, events watch.Interface, want watch.EventType) runtime.Object {
	t.Helper()
	event := <-events.ResultChan()
	if event.Type != want {
		t.Fatalf("got %q with %v, want %s", event.Type, event.Object, want)
	}
	return event.Object
}

func TestClientGoListsAndWatches(t *testing.T) {
	for _, contentType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		t.Run(contentType, func(t *testing.T) {
			node := startNode(t)
			must(t, node.PutPod(webPod()))
			node.SendPod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "elsewhere"}, Spec: corev1.PodSpec{NodeName: "another"}})

			var pods corev1.PodList
			var servedAs string
			must(t, podsRequest(t, node, contentType).Do(t.Context()).ContentType(&servedAs).Into(&pods))
			if len(pods.Items) != 1 || pods.Items[0].Name != "web" || servedAs != contentType {
				t.Fatalf("got %v as %s, want shop/web alone", pods.Items, servedAs)
			}

			must(t, node.FinishPod("shop/web"))
			events, err := podsRequest(t, node, contentType).Param("watch", "true").Param("resourceVersion", pods.ResourceVersion).Watch(t.Context())
			must(t, err)
			defer events.Stop()
			nextEvent(t, events, watch.Modified)
			must(t, node.PutPod(webPod()))
			nextEvent(t, events, watch.Deleted)
			nextEvent(t, events, watch.Added)

			node.ExpireWatches()
			if err := apierrors.FromObject(nextEvent(t, events, watch.Error)); !apierrors.IsResourceExpired(err) {
				t.Errorf("got %v, want an expired watch", err)
			}
			node.RefuseAPIRequests(http.StatusForbidden)
			if err := podsRequest(t, node, contentType).Do(t.Context()).Error(); !apierrors.IsForbidden(err) {
				t.Errorf("got %v, want a refusal", err)
			}
		})
	}
}

func TestHistoryIsBounded(t *testing.T) {
	node := startNode(t)
	for generation := range int64(HistoryLength + 1) {
		node.SendPod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "busy", Generation: generation}, Spec: corev1.PodSpec{NodeName: node.Name()}})
	}
	newest, err := strconv.Atoi(node.PodObject("/busy").ResourceVersion)
	must(t, err)
	for behind, want := range map[int]watch.EventType{HistoryLength: watch.Modified, HistoryLength + 1: watch.Error} {
		events, err := podsRequest(t, node, runtime.ContentTypeJSON).Param("watch", "true").Param("resourceVersion", strconv.Itoa(newest-behind)).Watch(t.Context())
		must(t, err)
		nextEvent(t, events, want)
		events.Stop()
	}
}
