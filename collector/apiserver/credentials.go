package apiserver

import "k8s.io/client-go/rest"

// Credentials returns a copy of how the server is reached, for the kubelet's port, which takes the same credentials.
func (s *Server) Credentials() rest.Config { return *rest.CopyConfig(s.config) }
